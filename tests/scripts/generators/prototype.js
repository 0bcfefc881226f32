// A function remembers the shape of its generators only for as long as its `prototype` stays.
function* generate() {}
const standard = Object.getPrototypeOf(generate).prototype;
let agreements = 0;
for (let i = 0; i < 300; i++) {
  const prototype = i % 7 ? {} : null;
  generate.prototype = prototype;
  for (const generator of [generate(), generate()]) agreements += Object.getPrototypeOf(generator) === (prototype ?? standard);
}
console.log(agreements, generate() instanceof generate);
// expect: 600 true

let refusals = 0;
for (let i = 0; i < 300; i++) {
  try {
    new generate();
  } catch (error) {
    refusals += error instanceof TypeError;
  }
}
console.log(refusals);
// expect: 300
