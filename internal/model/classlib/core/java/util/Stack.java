package java.util;

public class Stack<E> extends Vector<E> {
    private int top() {
        if (isEmpty()) {
            throw new EmptyStackException();
        }
        return size() - 1;
    }

    public boolean empty() { return isEmpty(); }

    public E push(E element) {
        add(element);
        return element;
    }

    public synchronized E peek() { return get(top()); }

    public synchronized E pop() { return remove(top()); }
}
