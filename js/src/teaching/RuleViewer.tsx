import { Fragment } from "preact";
import { useState } from "preact/hooks";
import { useConnection } from "../shared/connection";
import { Button } from "../shared/controls";
import { formatNumber } from "../shared/format";

type Factor = [token: number, topics: number[]];

interface Snapshot {
  text: string;
  symbols: string;
  clauses: string[];
  groundings: number;
  bindings: string[];
  ground: { clause: string; complement: string; factors: Factor[] }[];
}

const renderProduct = (factors: Factor[]) =>
  factors.map(([token, topics]) => {
    const terms = topics.map((topic, index) => [index ? " + z" : "z", <sub>{`${token},${topic}`}</sub>]);
    return <>({terms.length ? terms : 0})</>;
  });
const formatConjunction = (factors: Factor[]) =>
  factors
    .map(([token, topics]) => `(${topics.map((topic) => `Z(${token}, ${topic})`).join(" ∨ ") || "false"})`)
    .join(" ∧ ");

export function RuleViewer({ snapshot }: { snapshot: Snapshot }) {
  const connection = useConnection();
  const [text, setText] = useState(snapshot.text);
  const [errorMessage, setErrorMessage] = useState("");
  const [visibleStepCount, setVisibleStepCount] = useState(1);
  const showGrounding = async () =>
    setErrorMessage((await connection.sendRequest("show", { text })).error?.message ?? "");
  const { ground } = snapshot;
  const steps = [
    ["The rule", [snapshot.symbols]],
    ["As clauses, all of which must hold", snapshot.clauses],
    [`One of its ${formatNumber(Math.round(snapshot.groundings))} groundings`, [snapshot.bindings.join(", ")]],
    ["The observed parts are known, and drop out", ground.map(({ clause }) => clause)],
    ["Take the complement", ground.map(({ complement }) => complement)],
    ["Remove negations: a token has exactly one topic", ground.map(({ factors }) => formatConjunction(factors))],
    ["Write each Z as a number z, 0 or 1", ground.map(({ factors }) => renderProduct(factors))],
    [
      "Complement again, and let each z range from 0 to 1",
      ground.map(({ factors }) => <>1 − {renderProduct(factors)}</>),
    ],
  ] as const;
  return (
    <div class="kd-frame">
      <div class="kd-toolbar">
        <input
          class="kd-code kd-wide"
          aria-label="Rule"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onChange={showGrounding}
        />
        <Button label="Another grounding" onClick={showGrounding} />
        <Button
          label={visibleStepCount < steps.length ? "Next step" : "Start again"}
          primary
          onClick={() => setVisibleStepCount((visibleStepCount % steps.length) + 1)}
        />
      </div>
      {errorMessage && (
        <p class="kd-rule-error kd-code kd-negative" role="alert">
          {errorMessage}
        </p>
      )}
      <div class="kd-steps" aria-live="polite">
        {steps.slice(0, visibleStepCount).map(([title, lines], index) => (
          <Fragment key={index}>
            <span class="kd-muted">
              {index + 1}. {title}
            </span>
            <div>
              {lines.map((line) => (
                <p>{line}</p>
              ))}
            </div>
          </Fragment>
        ))}
      </div>
    </div>
  );
}
