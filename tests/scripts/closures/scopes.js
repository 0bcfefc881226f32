// Captured variables are shared, shadowed, and dead until their declaration runs.
function account(balance) {
  return { add: (amount) => { balance += amount; }, read: () => () => balance };
}
const first = account(1);
const second = account(10);
const read = first.read();
first.add(2);
second.add(5);
console.log(read(), second.read()()); // expect: 3 15

function early() {
  const peek = () => late;
  let seen;
  try { peek(); } catch (error) { seen = error.name; }
  const late = 5;
  return seen + " " + peek();
}
console.log(early()); // expect: ReferenceError 5

// Defaults live in a scope outside the body's.
function defaults(a, get = () => a) {
  var a = 2;
  return a + " " + get();
}
console.log(defaults(1)); // expect: 2 1

const named = function self() { self = null; return typeof self; };
console.log(named()); // expect: function

function aliased(a) { arguments[0] = 7; return a; }
function unaliased(a) { "use strict"; arguments[0] = 7; return a; }
console.log(aliased(1), unaliased(1)); // expect: 7 1

function dynamic() {
  const get = () => typeof added;
  const before = get();
  eval("var added = 1");
  with ({ added: "text" }) return [before, get(), typeof added].join();
}
console.log(dynamic()); // expect: undefined,number,string
