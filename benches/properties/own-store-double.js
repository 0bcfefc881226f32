// Stores to own fractional fields. The steps are exact, so a step back restores the data.
const particles = tabulate(1000, (i) => ({ x: i + 0.5, y: 0.25 - i, dx: 1.5, dy: (i % 5) + 0.125 }));

function step(time) {
  for (let i = 0; i < particles.length; i++) {
    const particle = particles[i];
    particle.x += particle.dx * time;
    particle.y += particle.dy * time;
  }
  return particles[500].x + particles[999].y;
}

measure(2 * particles.length, () => step(0.25) + step(-0.25), -995.09375);
