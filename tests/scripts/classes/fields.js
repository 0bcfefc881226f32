// The order in which a class is built, and what private names allow.
const order = [];
const note = (text) => (order.push(text), text);
class Parent {
  constructor() { note("parent"); }
}
class Child extends Parent {
  [note("key")] = note("field");
  static value = note("static");
  static { note("block"); }
  constructor() { note("before"); super(); note("after"); }
}
new Child();
console.log(order.join()); // expect: key,static,block,before,parent,field,after

class Vault {
  #secret = 1;
  static #opened = 0;
  get #doubled() { return this.#secret * 2; }
  #raise() { this.#secret++; }
  static open(vault) { vault.#raise(); return vault.#doubled + " " + ++Vault.#opened; }
  static owns(object) { return #secret in object; }
}
const vault = Object.freeze(new Vault());
console.log(Vault.open(vault), Reflect.ownKeys(vault).length); // expect: 4 1 0
console.log(Vault.owns(vault), Vault.owns(Object.create(vault)), Vault.owns(new Proxy(vault, {})));
// expect: true false false

// Each evaluation of a class makes new private names.
const make = () => class { #x = 1; static read(object) { return object.#x; } };
try {
  make().read(new (make())());
} catch (error) {
  console.log(error.name); // expect: TypeError
}
