import { useConnection } from "../shared/connection";
import { ShareMeter } from "../shared/controls";
import { formatPercent } from "../shared/format";
import { CommandButton, getTokenStyle, LogSlider } from "./controls";

interface Snapshot {
  vocabulary: string[];
  colours: string[];
  alpha: number;
  beta: number;
  phi: number[][];
  theta: number[];
  topic: number; // of the next token; -1 until it is drawn
  documents: [topic: number, wordId: number][][];
  tokens: number;
  frequencies: number[];
}

export function GenerativeStory({ snapshot }: { snapshot: Snapshot }) {
  const connection = useConnection();
  const { alpha, beta, vocabulary, colours, topic } = snapshot;
  const setBeta = (beta: number) => connection.sendNotification("roll_topics", { alpha, beta });
  const setAlpha = (alpha: number) => connection.sendNotification("roll_document", { alpha });
  const drawLabel = topic < 0 ? "Roll a topic z from θ" : `z = ${topic}: roll a word w from φ of topic ${topic}`;
  return (
    <div class="kd-frame">
      <div class="kd-toolbar">
        <CommandButton label="Roll new topics φ" command="roll_topics" args={{ alpha, beta }} />
        <LogSlider label="β" value={beta} exponents={[-2, 1]} onChange={setBeta} />
        <CommandButton label="Roll a new document’s θ" command="roll_document" args={{ alpha }} />
        <LogSlider label="α" value={alpha} exponents={[-2, 1]} onChange={setAlpha} />
      </div>
      <div class="kd-lesson-columns">
        {snapshot.phi.map((shares, index) => (
          <Distribution
            title={`φ of topic ${index}`}
            labels={vocabulary}
            shares={shares}
            colours={[colours[index]!]}
            highlighted={index === topic}
          />
        ))}
        <Distribution
          title={`All ${snapshot.tokens} words written`}
          labels={vocabulary}
          shares={snapshot.frequencies}
          colours={["#8a94a0"]}
        />
      </div>
      <div class="kd-lesson-columns">
        <Distribution
          title="θ of this document"
          labels={colours.map((_, index) => `topic ${index}`)}
          shares={snapshot.theta}
          colours={colours}
          highlighted={topic < 0}
        />
        <div class="kd-wide">
          <p class="kd-row">
            <CommandButton label={drawLabel} command="roll" args={{}} primary />
            <CommandButton label="Finish the document" command="write" args={{ documents: 1 }} />
            <CommandButton label="Write twenty" command="write" args={{ documents: 20 }} />
          </p>
          {snapshot.documents.toReversed().map((tokens, index) => (
            <p class="kd-row">
              <span class="kd-muted">{index ? "earlier" : "this one"}</span>
              {tokens.map(([tokenTopic, wordId]) => (
                <span class="kd-word" style={getTokenStyle(colours[tokenTopic])}>
                  {vocabulary[wordId]}
                  <sub>{tokenTopic}</sub>
                </span>
              ))}
            </p>
          ))}
        </div>
      </div>
    </div>
  );
}

interface DistributionProps {
  title: string;
  labels: string[];
  shares: number[];
  colours: string[];
  highlighted?: boolean;
}

function Distribution({ title, labels, shares, colours, highlighted }: DistributionProps) {
  return (
    <div class="kd-distribution" data-highlighted={highlighted}>
      <strong>{title}</strong>
      {shares.map((share, index) => (
        <p>
          <span>{labels[index]}</span>
          <ShareMeter share={share} barWidth={formatPercent(share, 1)} colour={colours[index % colours.length]} />
        </p>
      ))}
    </div>
  );
}
