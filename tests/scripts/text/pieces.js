// gc-stress: 20000
// Long strings are worked on in pieces, and long needles, marks and collation keys have paths of their own.
const long = 'abcdefg'.repeat(40000), wide = long + '€';

console.log(new Map([[long, 1]]).get(wide.slice(0, -1)), { [wide]: 2 }[long + '€'], { [long]: 3 }[wide.slice(0, -1)]); // expect: 1 2 3
console.log(wide.startsWith(long), wide.endsWith(long), [long, '€'].join('') === wide); // expect: true false true
console.log(Object.keys(JSON.parse(JSON.stringify({ [wide]: long })))[0] === wide); // expect: true

for (const haystack of ['x' + long + 'y' + long, '€' + long + 'y' + long]) {
  console.log(haystack.indexOf(long), haystack.indexOf(long, 2), haystack.lastIndexOf(long),
    haystack.lastIndexOf(long, 280001), haystack.indexOf(long + 'z'), haystack.indexOf(long, 1e9));
}
// expect: 1 280002 280002 1 -1 -1
// expect: 1 280002 280002 1 -1 -1

// A space composes with nothing, so the samples normalize alike alone and together.
const parts = [...'aeAséÅﬁẛǻΩ가각ᄀ\u1161\u11a8\u0301\u0323\u0307\u0316\u030a\u0344\u0f73\u0b47\u0b3e\u0345\u{1d15f}\u{1d165}\u{11099}\u{110ba}'];
let seed = 1;
const part = () => parts[(seed = seed * 48271 % 2147483647) % parts.length];
const samples = Array.from({ length: 2000 }, () => part() + part() + part() + part() + part());
console.log(['NFC', 'NFD', 'NFKC', 'NFKD'].map(form =>
  samples.join(' ').normalize(form) === samples.map(sample => sample.normalize(form)).join(' ')).join()); // expect: true,true,true,true
console.log(('a' + '\u0301\u0316'.repeat(3000)).normalize() === 'á' + '\u0316'.repeat(3000) + '\u0301'.repeat(2999)); // expect: true

// A letter counts for more than an accent, and that for more than case, however far apart they are.
const filler = 'é'.repeat(30000);
console.log(('A' + filler + 'a').localeCompare('a' + filler + 'b'), ('á' + filler + 'a').localeCompare('a' + filler + 'b'),
  ('a' + filler + 'á').localeCompare('A' + filler + 'a'), (filler + 'b').localeCompare(filler.normalize('NFD') + 'a'),
  filler.localeCompare(filler.normalize('NFD')), ('b' + filler).localeCompare('a' + filler + filler)); // expect: -1 -1 1 1 0 1
console.log((filler + '10').localeCompare(filler.toUpperCase() + '9', 'en', { numeric: true })); // expect: 1
