// `with`, direct `eval` and mapped `arguments` reach the variables that the specification says.
function hidden(object) {
  let value = "variable";
  with (object) return [value, (() => value)(), typeof missing, eval("value")].join();
}
console.log(hidden({}), hidden({ value: 1, missing: 2 })); // expect: variable,variable,undefined,variable 1,1,number,1
console.log(hidden({ value: 1, [Symbol.unscopables]: { value: true } })); // expect: variable,variable,undefined,variable

const holder = { self() { return this === holder; } };
with (holder) console.log(self(), (0, self)(), self?.(), self``); // expect: true false true true

var outer = "outer";
function declares() {
  const read = () => outer, before = read();
  eval("var outer = 'inner'");
  return [before, read(), delete outer, read()].join();
}
console.log(declares()); // expect: outer,inner,true,outer

class Parent { get kind() { return "parent of " + this.name; } }
class Child extends Parent {
  #secret = 7;
  name = "child";
  peek(local) { return eval("(() => [super.kind, this.#secret, local, new.target, outer])()").join(); }
}
console.log(new Child().peek("local")); // expect: parent of child,7,local,,outer

function mapped(a, b, a2) {
  arguments[0] = "element";
  b = "parameter";
  a2 = "unpassed";
  const linked = [a, arguments[1], arguments[2], arguments.length].join();
  delete arguments[0];
  arguments[0] = "again";
  return `${linked} ${a}`;
}
console.log(mapped(1, 2)); // expect: element,parameter,,2 element

console.log(eval("1; if (true) {}"), eval("2; var x = 3"), eval("do { try { 4 } finally { 5; break } } while (0)")); // expect: undefined 2 5

// The same text at the same call sees each call's own variables, and makes its functions and templates anew.
const again = (text, value) => eval(text);
const [first, second] = [1, 2].map((value) => again("let own = value; () => own++", value));
console.log(first(), first(), second(), again("value", 3)); // expect: 1 2 2 3
console.log(again("value`a`", (strings) => strings) === again("value`a`", (strings) => strings)); // expect: false
