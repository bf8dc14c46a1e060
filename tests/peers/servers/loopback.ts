// Preloaded into server-everything, which would listen on every interface: binds it to a free loopback port.

import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function (this: Server) {
  return listen.call(this, { host: "127.0.0.1", port: 0 });
};
