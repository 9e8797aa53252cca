import { formatNumber } from "../shared/format";
import { ControlButton } from "../shared/Toolbar";
import type { ExplorerSnapshot } from "./types";

export function SamplerControls({ isBusy }: { isBusy: boolean }) {
  return (
    <div class="kd-group">
      <ControlButton
        action={isBusy ? "pause" : "play"}
        label={isBusy ? "Pause" : "Play"}
        pressed={isBusy || undefined}
      />
      <ControlButton action="step" label="Step" hint="one sweep" disabled={isBusy} />
    </div>
  );
}

const [WIDTH, HEIGHT, PADDING] = [96, 22, 3];
const MIN_VALUE_RANGE = 0.01; // so that the noise of a converged chain looks flat

export function LikelihoodTrace({ snapshot: { trace, sweep, goal, method } }: { snapshot: ExplorerSnapshot }) {
  const values = trace.map(([, value]) => value);
  const [firstSweep, minimum] = [trace[0]?.[0] ?? 0, Math.min(...values)];
  const range = Math.max(Math.max(...values) - minimum, MIN_VALUE_RANGE);
  const points = trace.map(([pointSweep, value]) => [
    PADDING + ((pointSweep - firstSweep) / Math.max(sweep - firstSweep, 1)) * (WIDTH - 2 * PADDING),
    HEIGHT - PADDING - ((value - minimum) / range) * (HEIGHT - 2 * PADDING),
  ]);
  const lastPoint = points.at(-1);
  return (
    <div class="kd-trace" title="Log-likelihood per token: higher is a better fit">
      <span>
        {method === "map" ? "MAP step" : "sweep"} {formatNumber(sweep)}
        {goal > sweep + 1 ? ` of ${formatNumber(goal)}` : ""}
      </span>
      <svg width={WIDTH} height={HEIGHT} role="img" aria-label="Log-likelihood by sweep">
        <polyline points={points.join(" ")} />
        {lastPoint && <circle cx={lastPoint[0]} cy={lastPoint[1]} r={2.5} />}
      </svg>
      <span>{values.at(-1)?.toFixed(3).replace("-", "−")}</span>
    </div>
  );
}
