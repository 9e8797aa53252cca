import { useState } from "preact/hooks";
import { useConnection } from "../shared/connection";
import { Swatch } from "../shared/controls";
import { getDragProps, getDropProps } from "../shared/drag";
import { formatPercent } from "../shared/format";
import { CommandButton, getTokenStyle } from "./controls";

interface Snapshot {
  documents: string[][];
  starts: number[];
  assignments: number[];
  colours: string[];
  token: number;
  drawn: boolean;
  factors: number[][];
  workings: string[][];
  product: number[];
  chances: number[];
  strength: number;
  sets: Record<string, number>;
}

const FACTOR_LABELS = [
  "Document: its tokens in the topic + α",
  "× Word: its share of the topic",
  "× Knowledge: 1 in the set, else 1 − strength",
];

export function GibbsStepper({ snapshot }: { snapshot: Snapshot }) {
  const connection = useConnection();
  const [strength, setStrength] = useState(snapshot.strength);
  const { colours, token: currentToken, drawn: isDrawn, assignments } = snapshot;
  const currentWord = snapshot.documents.flat()[currentToken]!;
  const renderToken = (word: string, token: number) => {
    const isUnassigned = token === currentToken && !isDrawn;
    const assignWord = (topic: number) => connection.sendNotification("place", { token, topic });
    const selectToken = () => connection.sendNotification("choose", { token });
    return (
      <button
        class="kd-word"
        data-token={token}
        data-highlighted={token === currentToken}
        data-mark={Object.hasOwn(snapshot.sets, word) ? "placed" : ""}
        style={isUnassigned ? {} : getTokenStyle(colours[assignments[token]!])}
        {...getDragProps({ kind: "token", label: word, onDrop: ({ id }) => assignWord(id) }, selectToken)}
      >
        {word}
        <sub>{isUnassigned ? "?" : assignments[token]}</sub>
      </button>
    );
  };
  const stepLabel = isDrawn ? "Next token" : `Draw a topic for “${currentWord}”`;
  return (
    <div class="kd-frame">
      <div class="kd-toolbar">
        <CommandButton label={stepLabel} command="step" args={{}} primary />
        <CommandButton label="Sweep all tokens" command="sweep" args={{}} />
        <label class="kd-slider">
          strength
          <input
            type="range"
            min={0}
            max={1}
            step={0.1}
            value={strength}
            onInput={({ currentTarget }) => {
              setStrength(currentTarget.valueAsNumber);
              connection.sendNotification("set_strength", { strength: currentTarget.valueAsNumber });
            }}
          />
          <strong>{strength}</strong>
        </label>
        {Object.hasOwn(snapshot.sets, currentWord) && (
          <CommandButton label={`Free “${currentWord}”`} command="place" args={{ token: currentToken, topic: null }} />
        )}
      </div>
      <div class="kd-lesson-columns">
        <div>
          {snapshot.documents.map((words, row) => (
            <p class="kd-row">
              <span class="kd-id">{row}</span>
              {words.map((word, offset) => renderToken(word, snapshot.starts[row]! + offset))}
            </p>
          ))}
          <div class="kd-drop-zones">
            {colours.map((colour, id) => (
              <div class="kd-drop-zone" {...getDropProps({ kind: "topic", id }, `topic ${id}`)}>
                <Swatch colour={colour} /> Drop a word: topic {id}
              </div>
            ))}
          </div>
        </div>
        <table class="kd-wide">
          <thead>
            <tr>
              <th>“{currentWord}”, out of the counts</th>
              {colours.map((colour, topic) => (
                <th>
                  <Swatch colour={colour} /> topic {topic}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {snapshot.factors.map((values, row) => (
              <tr>
                <td>{FACTOR_LABELS[row]}</td>
                {values.map((value, topic) => (
                  <td>
                    {Number(value.toPrecision(3))} <small class="kd-muted">{snapshot.workings[row]?.[topic]}</small>
                  </td>
                ))}
              </tr>
            ))}
            <tr>
              <td>= Product</td>
              {snapshot.product.map((value) => (
                <td>{Number(value.toPrecision(3))}</td>
              ))}
            </tr>
            <tr>
              <td>Chance</td>
              {snapshot.chances.map((probability, topic) => (
                <td>
                  <strong>{formatPercent(probability)}</strong>{" "}
                  {isDrawn && assignments[currentToken] === topic && "← drawn"}
                </td>
              ))}
            </tr>
          </tbody>
        </table>
      </div>
    </div>
  );
}
