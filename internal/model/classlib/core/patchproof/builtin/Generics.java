package patchproof.builtin;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.GenericDeclaration;
import java.lang.reflect.Member;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The generic signature of a class or member (JVMS 4.7.9.1), parsed. */
@SuppressWarnings({"unchecked", "rawtypes"})
public final class Generics {
    private static final String PRIMITIVES = "ZBCSIJFDV";

    /**
     * Of a class, its superclass and then its interfaces; of a field, its type; of a method, its parameters and then
     * its result.
     */
    private final List<Type> types = new ArrayList<>();
    private final List<Variable> variables = new ArrayList<>();
    private final Object owner;
    private final String text;
    private int at;

    /** The owner is a Class, Field, Method or Constructor. Without a signature, there are no types. */
    public Generics(Object owner) {
        this.owner = owner;
        text = Objects.toString(signature(owner), "");
        if (skip('<')) {
            while (!skip('>')) {
                variables.add(declareVariable());
            }
        }
        while (at < text.length() && !skip('^')) {
            if (!skip('(') && !skip(')')) {
                types.add(type());
            }
        }
    }

    public static native String signature(Object owner);
    private static native Class<?> resolve(Object owner, String descriptor);

    public TypeVariable[] variables() { return variables.toArray(new TypeVariable[0]); }

    /** A negative index counts from the end. */
    public Type type(int index, Class<?> erased) {
        return types.isEmpty() || erased == null ? erased : types.get(index < 0 ? types.size() + index : index);
    }

    /** All types but some at either end. */
    public Type[] types(int leading, int trailing, Class<?>[] erased) {
        return types.isEmpty() ? erased : types.subList(leading, types.size() - trailing).toArray(new Type[0]);
    }

    private boolean skip(char c) { return at < text.length() && text.charAt(at) == c && ++at > 0; }

    private String name() {
        int start = at;
        while (":;<.".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        return text.substring(start, at);
    }

    private Variable declareVariable() {
        Variable variable = new Variable(name(), new ArrayList<Type>());
        while (skip(':')) {
            if (text.charAt(at) != ':') {
                variable.bounds.add(type());
            }
        }
        return variable;
    }

    private Type type() {
        char kind = text.charAt(at++);
        if (PRIMITIVES.indexOf(kind) >= 0) {
            return resolve(owner, String.valueOf(kind));
        }
        switch (kind) {
            case '[': return new ArrayOf(type());
            case '*': return new Wildcard(Object.class, null);
            case '+': return new Wildcard(type(), null);
            case '-': return new Wildcard(Object.class, type());
            case 'T':
                Variable variable = new Variable(name(), null);
                at++;
                return variable;
            default: return classType("L" + name(), null);
        }
    }

    private Type classType(String descriptor, Type outer) {
        Class<?> raw = resolve(owner, descriptor + ";");
        List<Type> arguments = new ArrayList<>();
        if (skip('<')) {
            while (!skip('>')) {
                arguments.add(type());
            }
        }
        Type type = arguments.isEmpty() && !(outer instanceof Applied)
                ? raw
                : new Applied(raw, outer != null ? outer : raw.getDeclaringClass(), arguments);
        return skip(';') || !skip('.') ? type : classType(descriptor + "$" + name(), type);
    }

    private static String show(Type type) {
        return type instanceof Class ? ((Class<?>) type).getName() : type.toString();
    }

    /** Types are equal if they are written alike. */
    private abstract static class Written implements Type {
        public boolean equals(Object other) { return other instanceof Written && toString().equals(other.toString()); }

        public int hashCode() { return toString().hashCode(); }
    }

    private static final class Applied extends Written implements ParameterizedType {
        private final Type raw, outer;
        private final List<Type> arguments;

        Applied(Type raw, Type outer, List<Type> arguments) {
            this.raw = raw;
            this.outer = outer;
            this.arguments = arguments;
        }

        public Type getRawType() { return raw; }

        public Type getOwnerType() { return outer; }

        public Type[] getActualTypeArguments() { return arguments.toArray(new Type[0]); }

        public String toString() {
            StringBuilder out = new StringBuilder(show(raw));
            for (int i = 0; i < arguments.size(); i++) {
                out.append(i == 0 ? "<" : ", ").append(show(arguments.get(i)));
            }
            return arguments.isEmpty() ? out.toString() : out + ">";
        }
    }

    private static final class ArrayOf extends Written implements GenericArrayType {
        private final Type element;

        ArrayOf(Type element) { this.element = element; }

        public Type getGenericComponentType() { return element; }

        public String toString() { return show(element) + "[]"; }
    }

    private static final class Wildcard extends Written implements WildcardType {
        private final Type upper, lower;

        Wildcard(Type upper, Type lower) {
            this.upper = upper;
            this.lower = lower;
        }

        public Type[] getUpperBounds() { return new Type[] {upper}; }

        public Type[] getLowerBounds() { return lower == null ? new Type[0] : new Type[] {lower}; }

        public String toString() {
            return lower != null ? "? super " + show(lower) : upper == Object.class ? "?" : "? extends " + show(upper);
        }
    }

    private final class Variable extends Written implements TypeVariable {
        private final String name;
        /** Null where the variable is used rather than declared. */
        private final List<Type> bounds;

        Variable(String name, List<Type> bounds) {
            this.name = name;
            this.bounds = bounds;
        }

        private Variable declared() {
            for (Object scope = owner; scope != null; scope = scope instanceof Member
                            ? ((Member) scope).getDeclaringClass()
                            : ((Class<?>) scope).getEnclosingClass()) {
                for (Variable variable : new Generics(scope).variables) {
                    if (variable.name.equals(name)) {
                        return variable;
                    }
                }
            }
            throw Host.lacks("the type variable " + name + " of an enclosing method");
        }

        public String getName() { return name; }

        public Type[] getBounds() { return declared().bounds.toArray(new Type[0]); }

        public GenericDeclaration getGenericDeclaration() {
            return bounds != null ? (GenericDeclaration) owner : declared().getGenericDeclaration();
        }

        public String toString() { return name; }
    }
}
