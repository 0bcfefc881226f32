// gc-stress: 200000
// Long arrays are worked on in pieces.
const length = 600001, marker = {};
const made = () => { const array = Array.from({ length }, (_, index) => index); array[1] = marker; return array; };
const holds = (array, item) => array.every((value, index) => (value === marker ? 1 : value) === item(index));

console.log(holds(made().reverse(), index => length - 1 - index)); // expect: true
console.log(holds(made().copyWithin(3, 0), index => index < 3 ? index : index - 3)); // expect: true
console.log(holds(made().copyWithin(0, 3), index => index < length - 3 ? index + 3 : index)); // expect: true
console.log(holds(made().fill(marker, 2), index => Math.min(index, 1))); // expect: true
console.log(holds(made().toSpliced(0, 0, -1), index => index - 1)); // expect: true
const cut = made();
cut.shift();
cut.length = 100000;
cut.length = 400000;
console.log(cut[99999], 100000 in cut, 399999 in cut); // expect: 100000 false false

const sparse = [];
for (let n = 0; n < 70000; n++) sparse[n * 2654435761 % 4294967291] = n;
console.log(Object.keys(sparse).every((key, at, keys) => at == 0 || +keys[at - 1] < +key)); // expect: true

const refilled = Object.assign([], { name: 'kept', 5000: 1 });
for (let n = 4999; n >= 0; n--) refilled[n] = n;
console.log(refilled.name, refilled[17], Object.keys(refilled).length); // expect: kept 17 5002
