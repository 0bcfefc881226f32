// Constructors, `super`, `new.target` and built-in parents.
class Animal {
  constructor(name) { this.name = name; this.kind = new.target.name; }
  speak() { return this.name + " speaks"; }
  get label() { return "<" + this.name + ">"; }
  static create(name) { return new this(name); }
}
class Dog extends Animal {
  speak() { return (() => super.speak())() + " loudly"; }
  get label() { return super.label + "!"; }
}
const dog = Dog.create("Rex");
console.log(dog.kind, dog.speak(), dog.label); // expect: Dog Rex speaks loudly <Rex>!

function failure(action) {
  try { action(); } catch (error) { return error.name; }
}
console.log(failure(() => Animal())); // expect: TypeError
console.log(failure(() => new (class extends Animal { constructor() { this.x = 1; } })())); // expect: ReferenceError
console.log(failure(() => new (class extends Animal { constructor() { super(); super(); } })()));
// expect: ReferenceError
console.log(failure(() => new (class extends Animal { constructor() { super(); return 1; } })())); // expect: TypeError

class Stack extends Array {
  get top() { return this[this.length - 1]; }
}
const doubled = Stack.of(1, 2, 3).map((x) => x * 2);
console.log(doubled instanceof Stack, doubled.top); // expect: true 6
