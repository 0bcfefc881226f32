// Runs the one Octane program loaded above this file. The harness defines QUICK (check, but do not time).

// The zlib program expects a shell with these two functions, and reads nothing.
var print = function (text) { console.log(text); };
var read = function (path) { throw new Error("cannot read " + path); };

(function () {
  function check(benchmark) {
    // NavierStokes checks its result on its 15th frame. Programs with a low minimum have long runs.
    var runs = benchmark.name === "NavierStokes" ? 15 : benchmark.minIterations > 8 ? 3 : 1;
    benchmark.Setup();
    while (runs-- > 0) benchmark.run();
    benchmark.TearDown();
  }

  if (QUICK) {
    BenchmarkSuite.ResetRNG();
    BenchmarkSuite.suites[0].benchmarks.forEach(check);
    console.log("ok");
    return;
  }
  // Octane's own switch: run for a fixed time, where zlib and TypeScript would run a fixed number of times.
  BenchmarkSuite.config.doDeterministic = false;
  BenchmarkSuite.RunSuites({
    NotifyResult: function (name, score) {
      if (name.indexOf("Latency") < 0) console.log("score: " + score);
    },
    NotifyError: function (name, error) {
      throw error;
    },
  });
})();
