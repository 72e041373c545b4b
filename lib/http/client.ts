import { Attempt, type AttemptContext } from './attempt.js'
import { Dialer } from './dialer.js'
import { DispatcherTransport } from './dispatcher-transport.js'
import { FetchError } from './fetch-error.js'
import { ConnectionPool } from './pool.js'
import type { HttpRequest, HttpResponse, HttpSettings } from './types.js'
import { Watchdog } from './watchdog.js'

/** Makes single attempts at requests. Retries, redirects and limits on concurrency are the caller's. */
export class HttpClient {
  readonly #context: AttemptContext
  #closed = false

  /** Throws if the proxy, given or from the environment, is not usable. */
  constructor(settings: HttpSettings) {
    const { dispatcher } = settings
    const transport = dispatcher ? new DispatcherTransport(dispatcher) : new ConnectionPool(new Dialer(settings))
    this.#context = { settings, transport, watchdog: new Watchdog() }
  }

  /** A failed fetch is a response with an `error`. It rejects only if the plan throws or its `copyTo` fails. */
  get(request: HttpRequest): Promise<HttpResponse> {
    return new Promise((resolve, reject) => {
      const attempt = new Attempt(request, this.#context, resolve, reject)
      if (this.#closed) attempt.fail(aborted())
      else this.#context.transport.send(attempt)
    })
  }

  /** Ends open attempts at once, as ABORTED, and closes every connection. */
  async close(): Promise<void> {
    this.#closed = true
    for (const attempt of this.#context.watchdog.watched) attempt.fail(aborted())
    this.#context.transport.close?.()
  }
}

function aborted(): FetchError {
  return new FetchError('ABORTED', 'the request was aborted')
}
