// Errors name what went wrong, as V8's do.
function show(action) {
  try { action(); } catch (error) { console.log(`${error.name}: ${error.message}`); }
}
const a = { b: () => ({}), n: 1 };
show(() => a.b(1, 2).c()); // expect: TypeError: a.b(...).c is not a function
show(() => new a.n()); // expect: TypeError: a.n is not a constructor
show(() => { for (const x of a.n); }); // expect: TypeError: a.n is not iterable
show(() => { const { x } = a.missing; }); // expect: TypeError: Cannot destructure property 'x' of 'a.missing' as it is undefined.
show(() => { const {} = a.missing; }); // expect: TypeError: Cannot destructure 'a.missing' as it is undefined.
show(() => { a.missing[a.n] += 1; }); // expect: TypeError: Cannot read properties of undefined (reading '1')
show(() => { early; let early; }); // expect: ReferenceError: Cannot access 'early' before initialization
show(() => { a = 1; }); // expect: TypeError: Assignment to constant variable.
show(() => { "use strict"; undeclared = 1; }); // expect: ReferenceError: undeclared is not defined

class Base {
  #field;
  #method() {}
  get #getter() {}
  static read(object) { object.#field; }
  static call(object) { object.#method(); }
  write() { this.#method = 1; }
  set() { this.#getter = 1; }
}
show(() => Base()); // expect: TypeError: Class constructor Base cannot be invoked without 'new'
show(() => Base.read({})); // expect: TypeError: Cannot read private member #field from an object whose class did not declare it
show(() => Base.call({})); // expect: TypeError: Receiver must be an instance of class Base
show(() => new Base().write()); // expect: TypeError: Private method '#method' is not writable
show(() => new Base().set()); // expect: TypeError: '#getter' was defined without a setter
show(() => class extends a.n {}); // expect: TypeError: Class extends value 1 is not a constructor or null
show(() => new (class extends Base { constructor() {} })()); // expect: ReferenceError: Must call super constructor in derived class before accessing 'this' or returning from derived constructor
show(() => new (class extends Base { constructor() { super(); super(); } })()); // expect: ReferenceError: Super constructor may only be called once
show(() => new (class extends Base { constructor() { return 1; } })()); // expect: TypeError: Derived constructors may only return object or undefined
