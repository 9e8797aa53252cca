import { Chart } from "../shared/Chart";
import { useSnapshot, useTrait } from "../shared/connection";

export interface WordChartSnapshot {
  chart: object[];
  title: string;
}

export function WordChart({ onWordClick }: { onWordClick?: (word: string) => void }) {
  const { chart, title } = useSnapshot<WordChartSnapshot>();
  const [distinctiveness, setDistinctiveness] = useTrait("distinctiveness");
  return (
    <div class="kd-word-chart">
      <label class="kd-slider">
        frequent
        <input
          type="range"
          aria-label="From frequent to distinctive words"
          min={0}
          max={1}
          step={0.1}
          value={distinctiveness}
          onInput={(event) => setDistinctiveness(event.currentTarget.valueAsNumber)}
        />
        distinctive
      </label>
      <Chart
        template="words"
        rows={chart}
        label={`The words of ${title}`}
        onRowClick={(row) => onWordClick?.(row.word as string)}
      />
    </div>
  );
}
