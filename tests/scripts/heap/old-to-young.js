// Young objects stay alive when only an old object, array, closure or map holds them.
const object = { slot: null };
const array = new Array(64).fill(null);
const map = new Map();
let captured = null;
const capture = (value) => { captured = value; };

let intact = 0;
for (let i = 0; i < 400; i++) {
  object.slot = { i };
  array[i & 63] = [i + 0.5];
  map.set(i & 7, "text" + i);
  capture({ i });
  const garbage = new Array(200).fill(i);
  const kept = object.slot.i === i && array[i & 63][0] === i + 0.5 && map.get(i & 7) === "text" + captured.i;
  if (kept && garbage[199] === i) intact++;
}
console.log(intact, array.reduce((sum, item) => sum + item[0], 0)); // expect: 400 23552
