package java.util;

import java.io.Serializable;

public class LinkedHashSet<E> extends HashSet<E> implements Set<E>, Cloneable, Serializable {
    public LinkedHashSet() { super(new LinkedHashMap<E, Object>()); }

    public LinkedHashSet(int capacity) { super(new LinkedHashMap<E, Object>(capacity)); }

    public LinkedHashSet(int capacity, float loadFactor) { super(new LinkedHashMap<E, Object>(capacity, loadFactor)); }

    public LinkedHashSet(Collection<? extends E> initial) {
        this();
        addAll(initial);
    }
}
