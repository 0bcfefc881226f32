// Loads of own fractional fields from objects of one shape.
const points = tabulate(1000, (i) => ({ x: i + 0.5, y: i * 2 + 0.25, z: (i % 7) + 0.125 }));

function run() {
  let sum = 0;
  for (let i = 0; i < points.length; i++) {
    const point = points[i];
    sum += point.x * point.y + point.z;
  }
  return sum;
}

measure(points.length, run, 666294622);
