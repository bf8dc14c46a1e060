// Preloaded into the conformance suite, whose mock servers would listen on every interface. It reads their
// ports right after `listen`, so the lookup of the loopback address must not be put off.

import dns from "node:dns";
import { mock } from "node:test";
import "./loopback.ts";

type Found = (error: null, addresses: dns.LookupAddress[]) => void;

mock.method(dns, "lookup", (_name: string, _options: unknown, found: Found) =>
  found(null, [{ address: "127.0.0.1", family: 4 }]),
);
