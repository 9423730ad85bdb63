"""A DNS backend with no name server. Designate's own rules and states all stay in force."""
from designate import context, dnsutils
from designate.backend import impl_fake
from designate.worker.tasks import zone


def read_serial(poll):
    """Answers as a name server that is never behind. Serial 0 means that it has no such zone."""
    if poll.zone.action == "DELETE":
        return 0
    return poll.storage.get_zone(context.DesignateContext.get_admin_context(all_tenants=True), poll.zone.id).serial


# The worker would notify the name server, and then ask it for the zone's serial until the change shows.
dnsutils.notify = lambda *arguments, **options: None
zone.PollForZone._get_serial = read_serial


class NoNameServer(impl_fake.FakeBackend):
    __plugin_name__ = "lab"
