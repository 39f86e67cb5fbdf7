package patchproof;

/**
 * Limits a class or member to some API levels. A field's name loses everything from "$v", so that it can have another
 * type on each level.
 */
public @interface Api {
    int from() default 0;
    int to() default Integer.MAX_VALUE;
}
