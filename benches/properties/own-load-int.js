// Loads of own integer fields from objects of one shape.
const points = tabulate(1000, (i) => ({ x: i, y: i * 2, z: i % 7 }));

function run() {
  let sum = 0;
  for (let i = 0; i < points.length; i++) {
    const point = points[i];
    sum += point.x + point.y + point.z;
  }
  return sum;
}

measure(points.length, run, 1501497);
