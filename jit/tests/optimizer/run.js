// Each case is compiled during its first rounds, and breaks an assumption of some pass in later ones.
const results = [];
let kept;

function run(name, round) {
  for (let i = 0; i < 60; i++) results.push(`${name} ${i}: ${round(i)}`);
}
