import t from 'tap'
import { LevelFrontier } from '../../dist/frontier/level/level-frontier.js'
import { scratch } from '../support/run.js'
import { conformance } from './conformance.js'

conformance(t, (t) => {
  const state = scratch(t)('state')
  return async () => {
    const frontier = await LevelFrontier.open({ state })
    t.teardown(() => frontier.close())
    return frontier
  }
})
