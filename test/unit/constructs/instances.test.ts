import { ApiObject, Lazy } from 'cdk8s';
import { HelmApp, Layer } from 'fluxcdk';
import { ConfigMap } from 'fluxcdk/k8s';
import { errorsOf, newLayer } from '../../support/synth';

class Quantity {
  static fromString = (value: string) => new Quantity(value);
  private constructor(readonly value: string) {}
}
class Token {
  constructor(private readonly text: string) {}
  resolve() {
    return this.text;
  }
}
class EnvVar {
  name = 'LEVEL';
  value = 'debug';
}
class Size {
  static fromString = () => new Size();
  value = 5;
  get unit() {
    return 'Gi';
  }
}
class Hidden {
  #unit = 'Gi';
  value = 5;
  toJSON() {
    return this.value + this.#unit;
  }
}
class Endpoint {
  host = 'db';
  port = 5432;
  resolve() {
    return this.host;
  }
}

function withValue(given: unknown) {
  const { app, layer } = newLayer();
  const { release } = new HelmApp(layer, 'web', { chart: 'oci://example.com/web', values: { given } });
  return { app, release };
}

test.each([
  ['a union of cdk8s import', Quantity.fromString('1Gi')],
  ['a token', new Token('1Gi')],
  ['a plain token', { resolve: () => '1Gi' }],
  ['a Lazy', Lazy.any({ produce: () => '1Gi' })],
])('%s stands for its value', (_, given) => {
  expect(withValue(given).release.toJson().spec).toMatchObject({ values: { given: '1Gi' } });
});

test.each([
  ['a field beside `value`', new EnvVar()],
  ['a getter', new Size()],
  ['a private field', new Hidden()],
  ['a field that `resolve` does not read', new Endpoint()],
  ['a `resolve` that takes arguments', { resolve: (name: string) => name }],
])('a value with %s is refused', (_, given) => {
  expect(errorsOf(withValue(given).app)).toMatchObject([{ rule: 'unwritable-value', field: 'spec.values.given' }]);
});

test('an instance that cdk8s would cut down in a foreign class is refused', () => {
  class Foreign extends ApiObject {
    override toJson() {
      return super.toJson();
    }
  }
  const { app, layer } = newLayer();
  new Foreign(layer, 'a', { apiVersion: 'example.com/v1', kind: 'A', metadata: { name: 'a' }, env: [new EnvVar()] });
  expect(errorsOf(app)).toContainEqual(expect.objectContaining({ rule: 'unwritable-value', field: 'env[0]' }));
});

test('an instance as props, metadata or a spec is written whole or refused', () => {
  class Fields {
    data = { a: 'b' };
  }
  class Computed {
    get suspend() {
      return true;
    }
  }
  const { cluster, layer } = newLayer();
  expect(new ConfigMap(layer, 'a', new Fields()).toJson().data).toEqual({ a: 'b' });
  expect(() => new ConfigMap(layer, 'b', new Computed() as object)).toThrow('would lose its `suspend`');
  expect(() => new ConfigMap(layer, 'c', { metadata: new Computed() as object })).toThrow('would lose');
  expect(() => new Layer(cluster, 'd', { spec: new Computed() })).toThrow('would lose');
});
