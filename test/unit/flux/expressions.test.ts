import { expressionFault } from '../../../src/flux/expressions';

test.each([
  ['readyExpr', "dep.status.conditions.exists(c, c.type == 'Ready') && dep.metadata.name != self.metadata.name"],
  ['readyExpr', "dep.status.conditions.filter(e, e.type == 'Ready').map(e, true, e.status).all(s, s == 'True')"],
  [
    'readyExpr',
    'sets.contains([1], [1]) && type(dep.spec) == map && dep.?x.optMap(v, v).orValue(optional.none()) == 1',
  ],
  ['readyExpr', 'dep.spec.prune == true'],
  ['resourceFilter', 'req.tag.contains(res.metadata.name)'],
  ['commitStatusExpr', "event.involvedObject.kind + '/' + provider.metadata.uid + alert.metadata.name"],
  ['current', 'status.ready'],
])('%s compiles: %s', (key, text) => expect(expressionFault(key, text)).toBeUndefined());

test.each([
  ['readyExpr', 'dependency.status.ready == true', 'the name dependency is not known. It can use self, dep'],
  ['readyExpr', "dep.status.conditions.exists(c, e.type == 'Ready')", 'the name e is not known'],
  ['readyExpr', "dep.status.conditions.exists(c, true) && c.type == 'Ready'", 'the name c is not known'],
  ['readyExpr', 'dep.metadata.labels[version] == {key: 1}', 'the name version is not known'],
  ['readyExpr', 'dep.spec.prune', 'Flux wants a bool. Add == true'],
  ['resourceFilter', "request.tag == 'v1'", 'the name request is not known'],
  ['commitStatusExpr', "event.metadata['summary']", 'Flux wants a string'],
])('%s does not compile: %s', (key, text, fault) => expect(expressionFault(key, text)).toContain(fault));
