// A misspelt path selects nothing, and a handler would act on that. So the compiler checks each one.

/** Each path of a selector that leads to no text, number or boolean in `TObject` gets a sentence for its type. */
export type CheckedFields<TObject, TFields> = TFields extends string
  ? unknown
  : {
      readonly [TPath in keyof TFields & string]: string extends TPath
        ? string
        : true extends LeadsToScalar<TObject, TPath>
          ? string
          : `${TPath} is not a field of this kind that holds text, a number or a boolean`;
    };

// It follows the path, and not the type, which may be very large or have no end.
type LeadsToScalar<T, TPath extends string> = unknown extends T
  ? true
  : T extends readonly (infer TItem)[]
    ? [T] extends [TItem]
      ? true
      : LeadsToScalar<TItem, TPath>
    : T extends object
      ? TPath extends ""
        ? false
        : string extends keyof T
          ? true
          : TPath extends keyof T
            ? LeadsToScalar<T[TPath], "">
            : TPath extends `${infer TStep extends keyof T & string}.${infer TRest}`
              ? LeadsToScalar<T[TStep], TRest>
              : false
      : T extends string | number | boolean
        ? TPath extends ""
          ? true
          : false
        : false;
