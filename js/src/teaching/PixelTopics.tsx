import { useEffect, useState } from "preact/hooks";
import { useConnection } from "../shared/connection";
import { Button } from "../shared/controls";
import { formatPercent } from "../shared/format";

interface Snapshot {
  truth: number[][];
  usage: number; // the number of usage topics, which precede the bug topics
  lda: number[][];
  delta: number[][];
  runs: [successful: number[][], crashed: number[][]];
  sweep: number;
}

const [SWEEPS_PER_FRAME, SWEEPS_PER_CLICK] = [25, 1000];
const getPixelStyle = (value: number) => ({
  background: `color-mix(in srgb, var(--kd-text) ${formatPercent(value)}, transparent)`,
});

export function PixelTopics({ snapshot }: { snapshot: Snapshot }) {
  const { sweep, usage: usageCount } = snapshot;
  const connection = useConnection();
  const [targetSweep, setTargetSweep] = useState(0);
  const isSampling = sweep < targetSweep;
  const toggleSampling = () => setTargetSweep(isSampling ? 0 : sweep + SWEEPS_PER_CLICK);
  useEffect(() => {
    if (isSampling) connection.sendNotification("sample", { sweeps: SWEEPS_PER_FRAME });
    else setTargetSweep(0); // otherwise a restart from another view would resume sampling
  }, [sweep, targetSweep]);
  const renderImage = (pixels: number[], label: string) => (
    <div class="kd-pixels" role="img" aria-label={label}>
      {pixels.map((value) => (
        <span style={getPixelStyle(value)} />
      ))}
    </div>
  );
  const renderRow = (title: string, topics: number[][]) => (
    <div class="kd-row">
      <strong>{title}</strong>
      {topics.map((pixels, topic) => renderImage(pixels, `${title}, topic ${topic}`))}
    </div>
  );
  return (
    <div class="kd-frame">
      <div class="kd-toolbar">
        <Button label={isSampling ? "Pause" : "Sample"} primary onClick={toggleSampling} />
        <Button
          label="Start again"
          onClick={() => {
            setTargetSweep(0);
            connection.sendNotification("restart", {});
          }}
        />
        <span class="kd-muted">
          sweep {sweep}. Each pixel is a predicate. Click the three framed pictures to paint your own bugs.
        </span>
      </div>
      <div class="kd-gallery">
        <div class="kd-row">
          <strong>Truth: 8 usages, 3 bugs</strong>
          {snapshot.truth.slice(0, usageCount).map((pixels, topic) => renderImage(pixels, `Usage topic ${topic}`))}
          {snapshot.truth.slice(usageCount).map((pixels, bug) => (
            <div class="kd-pixels" role="group" aria-label={`Bug ${bug}`}>
              {pixels.map((value, pixel) => (
                <button
                  aria-label={`Pixel ${pixel}`}
                  aria-pressed={!!value}
                  style={getPixelStyle(value)}
                  onClick={() => {
                    setTargetSweep(0);
                    connection.sendNotification("paint", { bug, pixel });
                  }}
                />
              ))}
            </div>
          ))}
        </div>
        {renderRow("ΔLDA, on all runs", snapshot.delta)}
        {renderRow("LDA, on crashed runs", snapshot.lda)}
        {renderRow("Five successful runs", snapshot.runs[0])}
        {renderRow("Five crashed runs", snapshot.runs[1])}
      </div>
    </div>
  );
}
