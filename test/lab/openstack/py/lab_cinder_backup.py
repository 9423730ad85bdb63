"""Cinder's own driver for backups in a folder, on a host with no storage adapters."""
from cinder.backup.drivers import posix
from cinder.volume import volume_utils

# The real one asks for root, to look for iSCSI, NVMe and Fibre Channel.
volume_utils.brick_get_connector_properties = lambda *arguments, **options: {"host": "lab", "is_for_backup": True}


class FileBackups(posix.PosixBackupDriver):
    pass
