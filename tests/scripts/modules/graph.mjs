// Modules run depth first and once; one that awaits holds up only those that import it.
import { order } from "./_order.mjs";
import "./_slow.mjs";
import * as all from "./_stars.mjs";
import data from "./_data.json" with { type: "json" };

console.log(order.join()); // expect: slow starts,stars,slow ends
console.log(Object.keys(all).join(), all.self === all, data.answer); // expect: a name,order,self true 42
console.log((await import("./_stars.mjs")) === all, Reflect.set(all, "order", 1)); // expect: true false

const failure = (specifier) => import(specifier).catch((error) => error);
console.log((await failure("./_throws.mjs")) === (await failure("./_throws.mjs")), order.at(-1)); // expect: true throws
console.log((await failure("./_unlinkable.mjs")).name); // expect: SyntaxError
