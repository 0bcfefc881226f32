// An operand keeps the value that it had when it was evaluated.
function reassigned(x) { return x + (x = 10) + x; }
function compound(x) { x += x++ + ++x; return x; }
function indexed(i) { const a = [0, 0, 0]; a[i] = i = 2; return a.join(); }
function called(x) { return ((a, b, c) => [a, b, c].join())(x, x++, x); }
console.log(reassigned(1), compound(1), indexed(0), called(1)); // expect: 21 5 2,0,0 1,1,2

const log = [];
const operand = (name) => ({ valueOf: () => log.push(name) });
operand("a") > operand("b");
operand("c") <= operand("d");
operand("e") ** operand("f");
console.log(log.join()); // expect: a,b,c,d,e,f

let text = "5";
const old = text++;
console.log(typeof old, text); // expect: number 6
