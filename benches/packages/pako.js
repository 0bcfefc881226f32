// Compresses the source of lodash at two levels, and restores it.
import { deflate, gzip, inflate } from "pako";
import source from "lodash/lodash.js" with { type: "text" };
import { digest } from "../drivers/digest.js";

const bytes = Uint8Array.from(source.slice(0, 200_000), (character) => character.charCodeAt(0));
for (const packed of [deflate(bytes, { level: 1 }), gzip(bytes, { level: 9 })]) {
  const restored = inflate(packed);
  const same = restored.length === bytes.length && restored.every((byte, i) => byte === bytes[i]);
  console.log(`${digest(packed.join())}, restored ${same}`);
}
