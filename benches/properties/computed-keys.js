// Fields chosen by a string at run time.
const columns = ["north", "south", "east", "west"];
const rows = tabulate(250, (i) => ({ north: i, south: i + 1, east: i + 2, west: i + 3 }));

function run() {
  const totals = { north: 0, south: 0, east: 0, west: 0 };
  for (let i = 0; i < rows.length; i++) {
    for (let c = 0; c < columns.length; c++) totals[columns[c]] += rows[i][columns[c]];
  }
  return totals.north + 2 * totals.south + 3 * totals.east + 4 * totals.west;
}

measure(rows.length * columns.length, run, 316250);
