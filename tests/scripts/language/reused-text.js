// Code that is made from the same text again is reused, which no script can tell.
const outcome = run => { try { return run(); } catch (error) { return error.name; } };
const [first, second] = [0, 1].map(() => Function('a', 'return a'));
console.log(first !== second, first.prototype !== second.prototype, Function('b', 'return typeof a')(1),
  Function('a', 'return typeof a')(1)); // expect: true true undefined number
const Generator = function* () {}.constructor;
console.log(Function('return 1')(), Generator('return 1')().next().value, outcome(() => (0, eval)('return 1'))); // expect: 1 1 SyntaxError

const [one, other] = [0, 1].map(() => Function('return (strings => strings)`a`')());
console.log(one !== other); // expect: true

const counters = [0, 1].map(() => (0, eval)('let count = 0; () => ++count'));
for (let n = 0; n < 50; n++) counters[0]();
console.log(counters[0](), counters[1]()); // expect: 51 1

const keys = Array.from({ length: 100 }, (_, n) => 'k' + n);
const rest = Function('object', `const { ${keys.slice(2)}, 7: seven, ...rest } = object; return rest`);
console.log(Object.keys(rest(Object.fromEntries([7, 8, ...keys].map(key => [key, 0])))).join()); // expect: 8,k0,k1

// Each level may hide the variable, and one far out does.
let nested = text => eval(text), hidden = 'outermost';
for (let level = 0; level < 70; level++) {
  if (level == 9) nested = nested('(function (text) { eval("var hidden = 9"); return eval(text) })');
  nested = nested('(function (text) { return eval(text) })');
}
const read = nested('() => hidden + typeof missing');
console.log(Array.from({ length: 20 }, read).pop()); // expect: 9undefined
