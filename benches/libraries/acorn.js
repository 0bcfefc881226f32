// Parses and tokenizes the source of lodash, and reports a syntax error.
import { parse, tokenizer } from "acorn";
import source from "lodash/lodash.js" with { type: "text" };
import { digest } from "../drivers/digest.js";

const counts = new Map();
function visit(node) {
  if (typeof node.type === "string") counts.set(node.type, (counts.get(node.type) ?? 0) + 1);
  for (const child of Object.values(node)) if (child !== null && typeof child === "object") visit(child);
}

const tree = parse(source, { ecmaVersion: "latest", locations: true });
visit(tree);
for (const [type, count] of counts) console.log(`${type} ${count}`);
console.log(digest(Array.from(tokenizer(source, { ecmaVersion: "latest" }), (token) => token.type.label).join(" ")));
try {
  parse("class A { #x; m() { return this.#y; } }", { ecmaVersion: "latest" });
} catch (error) {
  console.log(error.message);
}
