// @ts-check
// Runs the JavaScript actions of regions for one shell. Each line on the FIFO announces a request in the request file,
// and each reply is one line of JSON on descriptor 3. With `--list FILE...` it prints the actions that the files define.
import fs from "node:fs"
import { createRequire } from "node:module"
import net from "node:net"
import path from "node:path"
import { setTimeout as pause } from "node:timers/promises"
import { pathToFileURL } from "node:url"
import util from "node:util"

/**
 * @typedef {{edge: string, tag: string, content: string, attributes: Record<string, string>, line: number, isHtml: boolean}} RawNode
 * @typedef {{type: string, tag: string, content: string, attributes: Record<string, string>, location: object}} DocumentNode
 * @typedef {{name: string, range: [number, number], file: string, root: string, actionFiles: string[], workspace: string,
 *   directory: string, configuration: object, nodes?: RawNode[], anchors?: Record<string, string[]>, globals?: string,
 *   isLast?: boolean}} Request
 * @typedef {{error?: string, skipped?: boolean, name?: string, globals?: object, pid?: number}} Reply
 * @typedef {(action: any, done?: any) => any} Action
 */

const SKIPPING = 254
/** How long the end of a document waits for work that its actions left behind. */
const SETTLING_MILLISECONDS = 100
/** @type {Record<string, string>} */
const TYPES = {
  b: "bold", br: "linebreak", i: "italic", img: "image", li: "list_item", ol: "ordered_list", p: "paragraph",
  pre: "fence", ul: "bullet_list",
}

/** A mistake in a document or an action, for which a stack trace would not help. */
class Mistake extends Error {}

/** @type {(written: string) => string} */
const actionName = (written) =>
  written
    .replace(/(?<=[^\p{Lu}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, " ")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean)
    .join("-")

class Place {
  /** @param {string} value */
  constructor(value) {
    this.value = value
  }
  /** @param {string[]} parts */
  joinStr(...parts) {
    return path.join(this.value, ...parts)
  }
  platformified() {
    return this.value
  }
  unixified() {
    return this.value
  }
  toString() {
    return this.value
  }
  directory() {
    return new Place(path.dirname(this.value))
  }
}

/** @extends {Array<DocumentNode>} */
class NodeList extends Array {
  text() {
    return Array.from(this, (node) => node.content).filter(Boolean).join(" ").trim()
  }
  /** @param {DocumentNode} opening */
  nodesFor(opening) {
    const start = this.indexOf(opening)
    if (start < 0) throw new Mistake("the node is not in this list")
    const closing = opening.type.replace(/_open$/, "_close")
    const end = this.findIndex((node, index) => index >= start && node.type === closing)
    return /** @type {NodeList} */ (this.slice(start, end < 0 ? undefined : end + 1))
  }
  /** @param {DocumentNode} opening */
  textInNode(opening) {
    return Array.from(this.nodesFor(opening), (node) => node.content).filter(Boolean).join(" ")
  }
  /** @param {string[]} types */
  nodesOfTypes(...types) {
    return /** @type {NodeList} */ (this.filter((node) => types.includes(node.type) || types.includes(node.type.replace(/_open$/, ""))))
  }
  /** @param {string[]} types */
  nodeOfTypes(...types) {
    const found = this.nodesOfTypes(...types)
    if (found.length === 1) return found[0]
    throw new Mistake(`the region must hold exactly one node of type ${types.join(" or ")}, but has ${found.length}`)
  }
  /** @param {string[]} types */
  textInNodeOfType(...types) {
    return this.textInNode(this.nodeOfTypes(...types))
  }
  /** @param {string[]} types */
  textInNodeOfTypes(...types) {
    return this.textInNodeOfType(...types)
  }
  /** @param {string[]} types */
  textInNodesOfType(...types) {
    return Array.from(this.nodesOfTypes(...types), (node) => this.textInNode(node))
  }
  /** @param {string} type */
  hasNodeOfType(type) {
    return this.nodesOfTypes(type).length > 0
  }
  nodeTypes() {
    return Array.from(this, (node) => node.type)
  }
}

/**
 * The nodes as actions know them, with a gap wherever they know none, so that a region's range still fits.
 * @type {(raw: RawNode[], file: string, root: string) => (DocumentNode | undefined)[]}
 */
function converted(raw, file, root) {
  /** @type {string[]} */
  const openAnchors = []
  let inImage = false
  return raw.map(({ edge, tag, content, attributes, line }, index) => {
    const wasInImage = inImage
    if (tag === "img") inImage = edge === "open"
    if (wasInImage || tag === "softbreak") return undefined
    const location = { file: new Place(file), line, sourceDir: new Place(root) }
    if (tag === "") {
      const before = raw[index - 1]
      const text = before?.tag === "code" && before.edge === "open" && !before.isHtml ? content : content.trim()
      return text ? { type: "text", tag, content: text, attributes, location } : undefined
    }
    if (tag === "a" && edge === "open") openAnchors.push("href" in attributes ? "link" : "anchor")
    const name = tag !== "a" ? (TYPES[tag] ?? tag) : ((edge === "close" ? openAnchors.pop() : openAnchors.at(-1)) ?? "anchor")
    const type = edge === "leaf" || tag === "img" ? name : `${name}_${edge}`
    return { type, tag: edge === "close" ? `/${tag}` : tag, content: "", attributes, location }
  })
}

/** @type {(file: string) => Promise<any>} */
async function load(file) {
  try {
    return await import(pathToFileURL(file).href)
  } catch (error) {
    if (!/\.[cm]?ts$/.test(file) || process.features.typescript) throw error
    throw new Mistake(`${path.basename(file)} is TypeScript, which Node ${process.versions.node} cannot strip; use Node 22.18 or later`)
  }
}

/** @type {(exports: object) => [string, Action][]} */
const namedActions = (exports) =>
  Object.entries(exports).filter(([, value]) => typeof value === "function").map(([name, value]) => [actionName(name), value])

/** @type {(file: string) => Promise<[string, Action][]>} */
async function actionsIn(file) {
  const module = await load(file)
  const main = module.default?.default ?? module.default
  return typeof main === "function" ? [[actionName(path.parse(file).name), main]] : namedActions({ ...main, ...module })
}

/** @type {(entry: any) => string | undefined} */
const entryPoint = (entry) =>
  typeof entry === "object" && entry ? entryPoint(entry["."] ?? entry.node ?? entry.import ?? entry.default ?? entry.require) : entry

/** @type {(directory: string) => Promise<Map<string, Action>>} */
async function packageActions(directory) {
  const manifest = JSON.parse(fs.readFileSync(path.join(directory, "package.json"), "utf8"))
  const entry = path.join(directory, entryPoint(manifest.exports) ?? manifest.main ?? "index.js")
  const module = await load(createRequire(entry).resolve(entry))
  const actions = module.textrunActions ?? module.default?.textrunActions
  if (!actions) throw new Mistake(`${entry} exports no \`textrunActions\``)
  return new Map(namedActions(actions))
}

/** @type {(actions: Map<string, Action>, name: string, shown: string) => Action} */
function pick(actions, name, shown) {
  const action = actions.get(name)
  if (action) return action
  throw new Mistake(`unknown action \`${shown}\`; the known ones are: ${[...actions.keys()].join(", ") || "none"}`)
}

/** @type {(action: any) => string} */
function codeOf(action) {
  const code = action.region.text()
  if (!code) throw new Mistake("the region holds no code")
  return code
}

/** @type {(action: any) => Promise<void>} */
async function namesOwnAction(action) {
  const name = actionName(codeOf(action).split("/").at(-1) ?? "")
  pick(await packageActions(action.configuration.sourceDir.value), name, name)
}

/** @type {Record<string, Action>} */
const BUILT_IN = {
  "javascript/runnable": (action) =>
    new Promise((resolve, reject) => {
      const written = codeOf(action)
      // Declarations become globals, so that later regions see them and may declare them again.
      const code = written
        .replace(/(?<=(?:^|[;{(])\s*)(?:const|let|var)\s+(?=([[{])|[\w$])/gm, (_, pattern) => (pattern ? "var " : "globalThis."))
        .replace("<CALLBACK>", "__shimdocDone")
        .replace(/\/\/ \.\.\./, "__shimdocDone()")
      Object.assign(globalThis, { __shimdocDone: (/** @type {unknown} */ it) => (it instanceof Error ? reject(it) : resolve(undefined)) })
      const result = (0, eval)(code)
      if (!code.includes("__shimdocDone")) Promise.resolve(result).then(() => resolve(undefined), reject)
    }),
  "javascript/non-runnable": (action) => void new Function(codeOf(action)),
  "action/name-full": namesOwnAction,
  "action/name-short": namesOwnAction,
}

/** @type {(request: Request) => Promise<Action>} */
async function find({ name, root, actionFiles }) {
  if (Object.hasOwn(BUILT_IN, name)) return BUILT_IN[name]
  const [plugin, short] = name.split("/")
  if (short !== undefined) {
    const places = createRequire(path.join(root, "package.json")).resolve.paths(`textrun-${plugin}`) ?? []
    const directory = [...places.map((place) => path.join(place, `textrun-${plugin}`)), root].find((candidate) => {
      const manifest = path.join(candidate, "package.json")
      return fs.existsSync(manifest) && (candidate !== root || JSON.parse(fs.readFileSync(manifest, "utf8")).name === `textrun-${plugin}`)
    })
    if (!directory) throw new Mistake(`cannot find the npm package textrun-${plugin}; install it`)
    return pick(await packageActions(directory), short, name)
  }
  const loaded = await Promise.allSettled(actionFiles.map(actionsIn))
  const actions = new Map(loaded.flatMap((result) => (result.status === "fulfilled" ? result.value : [])))
  const failure = loaded.find((result) => result.status === "rejected")
  if (failure && !actions.has(name)) throw failure.reason
  return pick(actions, name, name)
}

/** @type {(DocumentNode | undefined)[]} */
let nodes = []
/** @type {Record<string, string[]>} */
let anchors = {}

/** @type {(request: Request, reply: Reply) => Promise<void>} */
async function perform(request, reply) {
  if (request.isLast) {
    // The host's own pipes are resources too.
    if (process.getActiveResourcesInfo().some((name) => name !== "PipeWrap")) await pause(SETTLING_MILLISECONDS)
    return
  }
  if (request.globals) {
    const module = await load(request.globals)
    reply.globals = (module.default ?? module).globals
    return
  }
  if (request.nodes) nodes = converted(request.nodes, request.file, request.root)
  anchors = request.anchors ?? anchors
  process.chdir(request.directory)
  const region = NodeList.from(nodes.slice(...request.range).filter(Boolean))
  const action = {
    SKIPPING,
    region,
    document: NodeList.from(nodes.filter(Boolean)),
    location: region[0]?.location,
    configuration: { ...request.configuration, sourceDir: new Place(request.root), workspace: new Place(request.workspace) },
    linkTargets: {
      targets: Object.fromEntries(Object.entries(anchors).map(([file, names]) => [file, names.map((name) => ({ name }))])),
      hasFile: (/** @type {unknown} */ file) => String(file) in anchors,
      hasAnchor: (/** @type {unknown} */ file, /** @type {string} */ name) => anchors[String(file)]?.includes(name) ?? false,
    },
    log: (/** @type {unknown[]} */ ...values) => void process.stdout.write(`${util.format(...values)}\n`),
    name: (/** @type {unknown} */ text) => void (reply.name = String(text)),
  }
  const run = await find(request)
  const result = await (run.length < 2
    ? run(action)
    : new Promise((resolve, reject) => {
        const done = (/** @type {unknown} */ error, /** @type {unknown} */ value) =>
          error && error !== SKIPPING ? reject(error) : resolve(error || value)
        Promise.resolve(run(action, done)).catch(reject)
      }))
  reply.skipped = result === SKIPPING
  if (result !== undefined && !reply.skipped) {
    throw new Mistake(`the action returned ${util.inspect(result)}; it must return nothing, or action.SKIPPING`)
  }
}

/** @type {(error: unknown) => string} */
function described(error) {
  if (!(error instanceof Error) || error instanceof Mistake) return String(error instanceof Error ? error.message : error)
  const frames = (error.stack ?? "").split("\n").filter((line) => /^\s+at /.test(line) && !/node:|host\.mjs|<anonymous>\)?$/.test(line))
  return [error.name === "Error" ? error.message || "the action failed" : String(error), ...frames.slice(0, 3)].join("\n")
}

/** @type {(reply: Reply) => void} */
const send = (reply) => fs.writeFileSync(3, `${JSON.stringify(reply)}\n`)

/** @type {(bellPath: string, requestPath: string) => void} */
function serve(bellPath, requestPath) {
  const bell = new net.Socket({ fd: fs.openSync(bellPath, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK), writable: false })
  /** @type {((error: unknown) => void) | undefined} */
  let fail
  /** @type {unknown[]} */
  const lateErrors = []
  process.on("uncaughtException", (error) => (fail ? fail(error) : lateErrors.push(error)))
  process.on("beforeExit", () => fail?.(new Mistake("the action never finished: it waits for something that cannot happen")))
  bell.on("data", async () => {
    /** @type {Reply} */
    const reply = {}
    // With nothing else to wait for, Node now says so through `beforeExit`.
    bell.unref()
    await new Promise((resolve, reject) => {
      fail = reject
      if (lateErrors.length) return reject(new Mistake(`an earlier action threw after it had ended: ${described(lateErrors.shift())}`))
      // Rejections that nothing handles are reported before the next turn of the loop.
      perform(JSON.parse(fs.readFileSync(requestPath, "utf8")), reply).then(() => setImmediate(resolve), reject)
    }).catch((error) => (reply.error = described(error)))
    fail = undefined
    bell.ref()
    send(reply)
  })
  send({ pid: process.pid })
}

const [first, ...rest] = process.argv.slice(2)
if (first === "--list") {
  const names = (await Promise.all(rest.map(actionsIn))).flat().map(([name]) => `${name}\n`)
  process.stdout.write(names.join(""), () => process.exit())
} else {
  serve(first, rest[0])
}
