import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Notice } from "../parts/layout.tsx";

interface Props {
  /** When this changes, the view is tried again. */
  readonly attempt: unknown;
  readonly children: ReactNode;
}

interface State {
  readonly attempt?: unknown;
  readonly failure?: string | undefined;
}

/** Keeps a view that fails from blanking the page. React offers this only to classes. */
export class Boundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { failure: String(error) };
  }

  static getDerivedStateFromProps({ attempt }: Props, state: State): State | null {
    return attempt === state.attempt ? null : { attempt, failure: undefined };
  }

  override render(): ReactNode {
    if (this.state.failure === undefined) return this.props.children;
    return (
      <Notice icon={TriangleAlert} title="This view could not be shown">
        <p>{this.state.failure}</p>
        <p>The operator is not affected. If it has been upgraded, reload the page.</p>
      </Notice>
    );
  }
}
