// npm run fuzz -- [seconds per parser] [seed]
import { Random } from '@core/math/random';
import { tryParse, mutate, TARGETS } from './targets';

const MAX_DURATION_MS = 2000;
const MAX_RSS_KB = 1_000_000;
const [seconds = 5, seed = Date.now() % 2 ** 31] = process.argv.slice(2).map(Number);

console.log(`Seed ${seed}`);
for (const [name, target] of Object.entries(TARGETS)) {
  const random = new Random(seed);
  const counts = { value: 0, inputError: 0 };
  let maxDurationMs = 0;
  for (const deadline = performance.now() + 1000 * seconds; performance.now() < deadline;) {
    const bytes = mutate(target.seeds, random);
    const startTime = performance.now();
    counts[tryParse(target, bytes)]++;
    maxDurationMs = Math.max(maxDurationMs, performance.now() - startTime);
    if (maxDurationMs > MAX_DURATION_MS || process.resourceUsage().maxRSS > MAX_RSS_KB) {
      throw new Error(
        `${name} exceeded ${MAX_DURATION_MS} ms or ${MAX_RSS_KB} kB on input ${Buffer.from(bytes).toString('hex')}`,
      );
    }
  }
  const summary = `${counts.value} values, ${counts.inputError} input errors`;
  console.log(`${name}: ${summary}, slowest ${maxDurationMs.toFixed(0)} ms`);
}
