import { useConnection } from "../shared/connection";
import { Button } from "../shared/controls";
import type { CommandArguments } from "../shared/protocol";
import { LogSlider } from "./controls";

type Barycentric = [number, number, number];

interface Snapshot {
  words: string[];
  beta: number;
  eta: number;
  counts: number[];
  draws: Barycentric[][];
}

const PANELS = [
  ["Dirichlet", "One β tightens or loosens all three words at once."],
  ["Must-link tree", "The linked words stay level, while the third is free."],
  ["Cannot-link forest", "Each draw picks a tree that starves one of the two."],
];
const projectPoint = ([a, b, c]: Barycentric) => ({ cx: 30 * a + 230 * b + 130 * c, cy: 195 * (a + b) + 22 * c });

export function Simplex({ snapshot: { words, beta, eta, counts, draws } }: { snapshot: Snapshot }) {
  const connection = useConnection();
  const setParameters = (change: Partial<CommandArguments<"set">>) =>
    connection.sendNotification("set", { beta, eta, counts, ...change });
  return (
    <div class="kd-frame">
      <div class="kd-toolbar">
        <LogSlider label="β" value={beta} exponents={[-1, 2]} onChange={(beta) => setParameters({ beta })} />
        <LogSlider label="η" value={eta} exponents={[0, 3]} onChange={(eta) => setParameters({ eta })} />
        <span class="kd-muted">Observe:</span>
        {counts.map((count, index) => (
          <Button
            label={`+5 ${words[index]} (${count})`}
            onClick={() => setParameters({ counts: counts.with(index, count + 5) })}
          />
        ))}
        <Button label="Clear" onClick={() => setParameters({ counts: [0, 0, 0] })} />
      </div>
      <div class="kd-lesson-columns">
        {PANELS.map(([title, caption], index) => (
          <div class="kd-figure">
            <strong>
              {title}
              {index > 0 && ` (${words[0]}, ${words[1]})`}
            </strong>
            <svg viewBox="0 0 260 218" role="img" aria-label={`${title}: each dot is one topic`}>
              <path d="M30 195H230L130 22Z" />
              {draws[index]!.map((draw) => (
                <circle {...projectPoint(draw)} r={2.2} />
              ))}
              <text x={30} y={212}>
                {words[0]}
              </text>
              <text x={230} y={212}>
                {words[1]}
              </text>
              <text x={130} y={14}>
                {words[2]}
              </text>
            </svg>
            <p class="kd-muted">{caption}</p>
          </div>
        ))}
      </div>
    </div>
  );
}
