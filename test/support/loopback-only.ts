// The guard sits at the socket, below every HTTP client.
import net from 'node:net';

const connect = net.Socket.prototype.connect;

net.Socket.prototype.connect = function (...args) {
  const first = Array.isArray(args[0]) ? args[0][0] : args[0];
  const host = typeof first === 'object' ? first.host : typeof args[1] === 'string' ? args[1] : undefined;
  if (host !== undefined && host !== '127.0.0.1' && host !== 'localhost') {
    throw new Error(`tests talk to 127.0.0.1 only, not to ${host}`);
  }
  return connect.apply(this, args);
};
