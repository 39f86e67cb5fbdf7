package java.util;

import java.io.Serializable;

public abstract class EnumSet<E extends Enum<E>> extends AbstractSet<E> implements Cloneable, Serializable {
    private final Class<E> type;
    final EnumMap<E, Object> map;

    EnumSet(Class<E> type) {
        if (!type.isEnum()) {
            throw new ClassCastException(type + " not an enum");
        }
        this.type = type;
        map = new EnumMap<>(type);
    }

    public static <E extends Enum<E>> EnumSet<E> noneOf(Class<E> type) {
        return new EnumSet<E>(type) {
            public boolean add(E element) { return map.put(element, Boolean.TRUE) == null; }
        };
    }

    public static <E extends Enum<E>> EnumSet<E> allOf(Class<E> type) {
        EnumSet<E> set = noneOf(type);
        Collections.addAll(set, type.getEnumConstants());
        return set;
    }

    public static <E extends Enum<E>> EnumSet<E> copyOf(EnumSet<E> source) { return copyOf((Collection<E>) source); }

    public static <E extends Enum<E>> EnumSet<E> copyOf(Collection<E> source) {
        EnumSet<E> set = noneOf(source instanceof EnumSet ? ((EnumSet<E>) source).type : EnumMap.inferType(source));
        set.addAll(source);
        return set;
    }

    public static <E extends Enum<E>> EnumSet<E> complementOf(EnumSet<E> source) {
        EnumSet<E> set = allOf(source.type);
        set.removeAll(source);
        return set;
    }

    public static <E extends Enum<E>> EnumSet<E> range(E first, E last) {
        if (first.compareTo(last) > 0) {
            throw new IllegalArgumentException(first + " > " + last);
        }
        return copyOf(Arrays.asList(first.getDeclaringClass().getEnumConstants())
                .subList(first.ordinal(), last.ordinal() + 1));
    }

    @SafeVarargs
    public static <E extends Enum<E>> EnumSet<E> of(E first, E... others) {
        EnumSet<E> set = of(first);
        Collections.addAll(set, others);
        return set;
    }

    public static <E extends Enum<E>> EnumSet<E> of(E only) { return copyOf(Collections.singleton(only)); }

    public static <E extends Enum<E>> EnumSet<E> of(E a, E b) { return copyOf(Arrays.asList(a, b)); }

    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c) { return copyOf(Arrays.asList(a, b, c)); }

    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c, E d) { return copyOf(Arrays.asList(a, b, c, d)); }

    public static <E extends Enum<E>> EnumSet<E> of(E a, E b, E c, E d, E e) {
        return copyOf(Arrays.asList(a, b, c, d, e));
    }

    public int size() { return map.size(); }

    public boolean contains(Object element) { return map.containsKey(element); }

    public Iterator<E> iterator() { return map.keySet().iterator(); }

    public EnumSet<E> clone() { return copyOf(this); }
}
