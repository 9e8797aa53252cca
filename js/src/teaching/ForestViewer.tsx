import { useState } from "preact/hooks";
import { useTrait } from "../shared/connection";
import { Button, IconButton } from "../shared/controls";
import { EditProvider, useTopicEdit } from "../shared/EditProvider";
import { CommandButton } from "./controls";

interface TreeNode {
  label: string;
  weight: number;
  children: TreeNode[];
  more: number; // the number of omitted children
}

interface ConnectedComponent {
  nodes: string[];
  edges: [number, number][];
  cliques: string[];
  eta: number;
  more: boolean; // whether cliques are omitted
}

interface Snapshot {
  closures: { label: string; eta: number }[];
  components: ConnectedComponent[];
  topics: number[];
  selected: number;
  tree: TreeNode;
  knowledge: { key: string; label: string }[];
}

const weightFormat = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const ForestViewer = ({ snapshot }: { snapshot: Snapshot }) => (
  <EditProvider>
    <ForestEditor snapshot={snapshot} />
  </EditProvider>
);

function ForestEditor({ snapshot }: { snapshot: Snapshot }) {
  const sendEdit = useTopicEdit();
  const [, selectTopic] = useTrait("topic");
  const [text, setText] = useState("");
  const words = text.split(text.includes(",") ? "," : " ").flatMap((word) => word.trim() || []);
  return (
    <>
      <div class="kd-toolbar">
        <input
          aria-label="Words to link"
          placeholder="two words"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <Button label="Must-link" onClick={() => sendEdit("keep_together", ...words)} />
        <Button label="Cannot-link" onClick={() => sendEdit("keep_apart", ...words)} />
        {snapshot.knowledge.slice(-12).map(({ key, label }) => (
          <span class="kd-knowledge-item" key={key}>
            <span>{label}</span>
            <IconButton icon="close" label={`Retract ${label}`} onClick={() => sendEdit("retract", key)} />
          </span>
        ))}
      </div>
      <div class="kd-lesson-columns">
        <div class="kd-wide">
          <h3 class="kd-caption">1. Must-link closures</h3>
          <p class="kd-row">
            {snapshot.closures.map(({ label, eta }) => (
              <span class="kd-closure">
                {label} <span class="kd-muted">η = {weightFormat.format(eta)}</span>
              </span>
            ))}
            {!snapshot.closures.length && "none"}
          </p>
          <h3 class="kd-caption">2. Cannot-link components, and their can-cliques</h3>
          <div class="kd-row">
            {snapshot.components.map((component) => (
              <CannotLinkGraph {...component} />
            ))}
            {!snapshot.components.length && "none"}
          </div>
        </div>
        <div class="kd-wide">
          <div class="kd-row">
            <label class="kd-caption">
              3. The tree of topic{" "}
              <select value={snapshot.selected} onChange={(event) => selectTopic(Number(event.currentTarget.value))}>
                {snapshot.topics.map((topic) => (
                  <option>{topic}</option>
                ))}
              </select>
            </label>
            <CommandButton label="Sample once" command="control" args={{ action: "step" }} />
          </div>
          <ul class="kd-tree">
            <Subtree node={snapshot.tree} />
          </ul>
          <p class="kd-muted">
            Numbers are edge weights, which a link multiplies by its strength η. Every other word hangs from the root by
            β.
          </p>
        </div>
      </div>
    </>
  );
}

function CannotLinkGraph({ nodes, edges, cliques, more, eta }: ConnectedComponent) {
  const height = nodes.length > 2 ? 200 : 56;
  const getPosition = (index: number): [x: number, y: number] => [
    150 + 90 * Math.cos((2 * Math.PI * index) / nodes.length + Math.PI),
    height / 2 + 72 * Math.sin((2 * Math.PI * index) / nodes.length),
  ];
  const edgeLabels = edges.map(([source, target]) => `${nodes[source]} and ${nodes[target]}`);
  return (
    <div class="kd-figure">
      <svg viewBox={`0 0 300 ${height}`} role="img" aria-label={`Cannot-links: ${edgeLabels.join("; ")}`}>
        {edges.map(([source, target]) => (
          <path class="kd-cannot-link" d={`M${getPosition(source)}L${getPosition(target)}`} />
        ))}
        {nodes.map((label, index) => (
          <NodeLabel label={label} position={getPosition(index)} />
        ))}
      </svg>
      <p>
        {cliques.map((clique) => `{${clique}}`).join(" or ")}
        {more && " or many more"}
      </p>
      <p class="kd-muted">η = {weightFormat.format(eta)}</p>
    </div>
  );
}

/** One word on each line, so that the label stays inside the picture. */
function NodeLabel({ label, position: [x, y] }: { label: string; position: [x: number, y: number] }) {
  const words = label.split(" ");
  const lines = label.length <= 8 ? [label] : [...words.slice(0, 2), words.slice(2).join(" ")].filter(Boolean);
  return (
    <text>
      {lines.map((line, index) => (
        <tspan
          x={x}
          y={y + 4 + 13 * (index - (lines.length - 1) / 2)}
          textLength={line.length > 14 ? 108 : undefined}
          lengthAdjust="spacingAndGlyphs"
        >
          {line}
        </tspan>
      ))}
    </text>
  );
}

function Subtree({ node }: { node: TreeNode }) {
  return (
    <li>
      {node.weight > 0 && <strong>{weightFormat.format(node.weight)}</strong>}{" "}
      <span class={node.children.length ? "kd-muted" : "kd-word"}>{node.label}</span>
      {node.children.length > 0 && (
        <ul>
          {node.children.map((child) => (
            <Subtree node={child} />
          ))}
          {node.more > 0 && <li class="kd-muted">{node.more} more</li>}
        </ul>
      )}
    </li>
  );
}
