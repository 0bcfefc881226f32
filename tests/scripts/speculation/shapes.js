// A hot site meets more shapes, then an accessor, a deletion and a frozen object.
const read = (object) => object.value;
const write = (object, value) => { object.value = value; };
let total = 0;
for (let i = 0; i < 600; i++) total += read({ ["pad" + (i % (1 + (i >> 5)))]: 0, value: i });
console.log(total); // expect: 179700

function changing(change) {
  const object = { value: 0, other: 1 };
  let sum = 0;
  for (let i = 0; i < 300; i++) {
    if (i === 200) change(object);
    write(object, 2);
    sum += read(object);
  }
  return sum + " " + Object.keys(object).join();
}
console.log(changing(() => {})); // expect: 600 value,other
console.log(changing((object) => Object.defineProperty(object, "value", { get: () => 5 }))); // expect: 900 value,other
console.log(changing((object) => delete object.value)); // expect: 600 other,value
console.log(changing((object) => { object.value = 9; Object.freeze(object); })); // expect: 1300 value,other
