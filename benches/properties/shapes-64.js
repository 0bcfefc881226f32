// A load and a store that see 64 shapes.
const records = tabulate(1024, (i) => ({ ["tag" + (i % 64)]: true, value: i, total: 0 }));

function run() {
  let sum = 0;
  for (let i = 0; i < records.length; i++) {
    sum += records[i].value;
    records[i].total = sum;
  }
  return sum + records[512].total;
}

measure(records.length, run, 655104);
