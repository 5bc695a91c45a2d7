import { type Curie, namespaces } from "../../rdf/namespaces.js";
import { ATOM_TYPE } from "../renderings/atom.js";

export interface FeedKind {
  /** Under the dataset's address. */
  path: string;
  title: string;
  type: string;
  standard: string;
  /** Its class in dady, if it has one of its own. */
  source?: Curie;
}

const EMM = "https://emm-spec.org/1.0/";
const ACTIVITY_JSON = "application/activity+json";

/** Every way to follow a dataset. */
export const FEEDS: FeedKind[] = [
  { path: "history", title: "Complete history", type: ACTIVITY_JSON, standard: EMM },
  { path: "recent", title: "Recent notifications", type: ACTIVITY_JSON, standard: EMM },
  {
    path: "atom",
    title: "Atom feed",
    type: ATOM_TYPE,
    standard: "https://www.rfc-editor.org/rfc/rfc5005",
    source: "dady:AtomUpdateSource",
  },
  {
    path: "changesets",
    title: "Talis Changesets",
    type: "text/turtle",
    standard: namespaces.cs,
    source: "dady:ChangeSetUpdateSource",
  },
  {
    path: "update",
    title: "Triplify update log",
    type: "text/turtle",
    standard: namespaces.update,
    source: "dady:TriplifyUpdateSource",
  },
  { path: "eventsets", title: "DSNotify event sets", type: "text/turtle", standard: namespaces.evset },
  {
    path: "ldes",
    title: "Linked Data Event Stream",
    type: "application/trig",
    standard: "https://w3id.org/ldes/specification",
  },
  {
    path: "changelist.xml",
    title: "ResourceSync change list",
    type: "application/xml",
    standard: "http://www.openarchives.org/rs/1.1/resourcesync",
  },
  { path: "stream", title: "RDF stream", type: "application/ld+json", standard: "https://www.w3.org/TR/ldn/" },
  {
    path: "events",
    title: "Server-Sent Events",
    type: "text/event-stream",
    standard: "https://html.spec.whatwg.org/multipage/server-sent-events.html",
  },
];
