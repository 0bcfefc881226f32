// Enumeration with `for…in`, loading each value.
const records = tabulate(200, (i) => ({ a: i, b: 1, c: 2, d: i & 3, e: 4, f: 5 }));

function run() {
  let sum = 0;
  for (let i = 0; i < records.length; i++) {
    const record = records[i];
    for (const key in record) sum += record[key];
  }
  return sum;
}

measure(records.length, run, 22600);
