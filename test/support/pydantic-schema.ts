/**
 * What Pydantic 2.13 writes for a model with tagged unions. Each tag is a `Literal` with a default.
 * `plain` has no discriminator, and `nested` has one inside another.
 */
export const PYDANTIC_UNIONS = {
  $defs: {
    Black: {
      properties: {
        kind: { const: 'horse', default: 'horse', title: 'Kind', type: 'string' },
        colour: { const: 'black', default: 'black', title: 'Colour', type: 'string' },
      },
      title: 'Black',
      type: 'object',
    },
    Cat: {
      properties: {
        name: { title: 'Name', type: 'string' },
        kind: { const: 'cat', default: 'cat', title: 'Kind', type: 'string' },
      },
      required: ['name'],
      title: 'Cat',
      type: 'object',
    },
    Dog: {
      properties: {
        name: { title: 'Name', type: 'string' },
        kind: { const: 'dog', default: 'dog', title: 'Kind', type: 'string' },
      },
      required: ['name'],
      title: 'Dog',
      type: 'object',
    },
    Lizard: {
      properties: {
        name: { title: 'Name', type: 'string' },
        kind: { default: 'lizard', enum: ['reptile', 'lizard'], title: 'Kind', type: 'string' },
      },
      required: ['name'],
      title: 'Lizard',
      type: 'object',
    },
    White: {
      properties: {
        kind: { const: 'horse', default: 'horse', title: 'Kind', type: 'string' },
        colour: { const: 'white', default: 'white', title: 'Colour', type: 'string' },
      },
      title: 'White',
      type: 'object',
    },
  },
  properties: {
    pet: {
      discriminator: {
        mapping: {
          cat: '#/$defs/Cat',
          dog: '#/$defs/Dog',
          lizard: '#/$defs/Lizard',
          reptile: '#/$defs/Lizard',
        },
        propertyName: 'kind',
      },
      oneOf: [{ $ref: '#/$defs/Cat' }, { $ref: '#/$defs/Dog' }, { $ref: '#/$defs/Lizard' }],
      title: 'Pet',
    },
    maybe: {
      anyOf: [
        {
          discriminator: {
            mapping: {
              cat: '#/$defs/Cat',
              dog: '#/$defs/Dog',
              lizard: '#/$defs/Lizard',
              reptile: '#/$defs/Lizard',
            },
            propertyName: 'kind',
          },
          oneOf: [{ $ref: '#/$defs/Cat' }, { $ref: '#/$defs/Dog' }, { $ref: '#/$defs/Lizard' }],
        },
        { type: 'null' },
      ],
      default: null,
      title: 'Maybe',
    },
    litter: {
      default: [],
      items: {
        discriminator: {
          mapping: {
            cat: '#/$defs/Cat',
            dog: '#/$defs/Dog',
            lizard: '#/$defs/Lizard',
            reptile: '#/$defs/Lizard',
          },
          propertyName: 'kind',
        },
        oneOf: [{ $ref: '#/$defs/Cat' }, { $ref: '#/$defs/Dog' }, { $ref: '#/$defs/Lizard' }],
      },
      title: 'Litter',
      type: 'array',
    },
    plain: {
      anyOf: [
        { $ref: '#/$defs/Cat' },
        { $ref: '#/$defs/Dog' },
        { $ref: '#/$defs/Lizard' },
        { type: 'null' },
      ],
      default: null,
      title: 'Plain',
    },
    nested: {
      anyOf: [
        {
          discriminator: {
            mapping: {
              dog: '#/$defs/Dog',
              horse: {
                discriminator: {
                  mapping: { black: '#/$defs/Black', white: '#/$defs/White' },
                  propertyName: 'colour',
                },
                oneOf: [{ $ref: '#/$defs/Black' }, { $ref: '#/$defs/White' }],
              },
            },
            propertyName: 'kind',
          },
          oneOf: [
            {
              discriminator: {
                mapping: { black: '#/$defs/Black', white: '#/$defs/White' },
                propertyName: 'colour',
              },
              oneOf: [{ $ref: '#/$defs/Black' }, { $ref: '#/$defs/White' }],
            },
            { $ref: '#/$defs/Dog' },
          ],
        },
        { type: 'null' },
      ],
      default: null,
      title: 'Nested',
    },
    by_room: {
      additionalProperties: {
        discriminator: {
          mapping: {
            cat: '#/$defs/Cat',
            dog: '#/$defs/Dog',
            lizard: '#/$defs/Lizard',
            reptile: '#/$defs/Lizard',
          },
          propertyName: 'kind',
        },
        oneOf: [{ $ref: '#/$defs/Cat' }, { $ref: '#/$defs/Dog' }, { $ref: '#/$defs/Lizard' }],
      },
      default: {},
      title: 'By Room',
      type: 'object',
    },
  },
  required: ['pet'],
  title: 'Adopt',
  type: 'object',
}
