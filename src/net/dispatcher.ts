import type { SecureContext, TLSSocket } from 'node:tls';
import { Agent, buildConnector, type Dispatcher, Pool, ProxyAgent } from 'undici';
import { CloudError, type Host, type HttpOptions } from '../plugin/index.ts';
import { findProxy } from './proxy.ts';
import { getSecureContext } from './secure-context.ts';
import { listTrustedCertificates } from './trust.ts';

type Connector = buildConnector.connector;

/** undici's timeouts are turned off, because the transport has its own timeout for the whole request. */
const NO_LIMITS = { headersTimeout: 0, bodyTimeout: 0 };

export function createDispatcher(env: Host['env'], { proxyVariables, ...tls }: HttpOptions): Dispatcher {
  const verify = !tls.insecure && !tls.thumbprint;
  let secureContext: SecureContext | undefined;
  const listAuthorities = (): string[] => (tls.trustsOnlyCa && tls.ca) || listTrustedCertificates(env, tls.ca);
  const buildTlsOptions = ({ protocol }: URL): buildConnector.BuildOptions => {
    if (protocol !== 'https:') return {};
    secureContext ??= getSecureContext({
      ca: verify ? listAuthorities() : undefined,
      cert: tls.cert,
      key: tls.key ?? tls.cert,
    });
    // A resumed session shows no certificate to check a pin against.
    const maxCachedSessions = tls.thumbprint ? 0 : undefined;
    return { secureContext, rejectUnauthorized: verify, maxCachedSessions, servername: tls.serverName };
  };
  const createPool = (origin: string | URL, connect: Connector): Pool =>
    new Pool(origin, { ...NO_LIMITS, connect: tls.thumbprint ? pinCertificate(connect, tls.thumbprint) : connect });

  return new Agent({
    factory(origin): Dispatcher {
      const target = new URL(origin);
      const proxy = findProxy(target, env, proxyVariables);
      if (!proxy) return createPool(origin, buildConnector(buildTlsOptions(target)));
      return new ProxyAgent({
        uri: proxy.href,
        // Most proxies refuse CONNECT for plain HTTP.
        proxyTunnel: false,
        requestTls: buildTlsOptions(target),
        proxyTls: proxy.protocol === 'https:' ? { ca: listTrustedCertificates(env, tls.ca) } : undefined,
        clientFactory(url, options): Pool {
          // undici would name a proxy's IP address in the TLS handshake, which Node warns of.
          const connect: Connector = (to, done) => getConnector(options)({ ...to, servername: undefined }, done);
          return new Pool(url, { connect });
        },
        factory: (next, options) => createPool(next, explainProxyErrors(getConnector(options), proxy)),
      });
    },
  });
}

function getConnector(options: object): Connector {
  return (options as { connect: Connector }).connect;
}

function explainProxyErrors(connect: Connector, proxy: URL): Connector {
  return (target, callback) => {
    connect(target, (error, socket) => {
      if (!error) return callback(null, socket);
      const status = Number(/^Proxy response \((\d+)\)/.exec(error.message)?.[1]);
      if (!status) return callback(error, null);
      const advice =
        status === 407 ? 'the user and password in the proxy variable' : 'the proxy variables and NO_PROXY';
      const message = `the proxy ${proxy.host} returned HTTP ${status} for ${target.host}. Check ${advice}`;
      callback(new CloudError(status >= 500 || status === 429 ? 'transient' : 'fatal', message), null);
    });
  };
}

/** Node skips `checkServerIdentity` for an untrusted certificate, so the pin is checked before the socket is used. */
function pinCertificate(connect: Connector, thumbprint: string): Connector {
  const normalize = (hex: string): string => hex.replaceAll(':', '').toLowerCase();
  return (target, callback) => {
    connect(target, (error, socket) => {
      if (error) return callback(error, null);
      const certificate = target.protocol === 'https:' ? (socket as TLSSocket).getPeerCertificate() : undefined;
      const fingerprints = [certificate?.fingerprint, certificate?.fingerprint256];
      if (fingerprints.some((fingerprint) => fingerprint && normalize(fingerprint) === normalize(thumbprint)))
        return callback(null, socket);
      socket.destroy();
      const seen = certificate?.fingerprint256 ?? 'none';
      const message =
        `the certificate of ${target.hostname} does not match the pinned thumbprint. ` +
        `Its SHA-256 thumbprint is ${seen}`;
      callback(new CloudError('fatal', message, { code: 'ThumbprintMismatch' }), null);
    });
  };
}
