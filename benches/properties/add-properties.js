// Empty objects that grow a property at a time, and are kept.
const rows = tabulate(1000, () => null);

function run() {
  for (let i = 0; i < rows.length; i++) {
    const row = {};
    row.id = i;
    row.name = "row";
    row.width = i & 15;
    row.height = 3;
    row.visible = true;
    row.parent = null;
    rows[i] = row;
  }
  return rows[999].id + rows[500].width * rows[1].height;
}

measure(rows.length, run, 1011);
