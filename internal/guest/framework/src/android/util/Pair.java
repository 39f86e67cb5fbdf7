package android.util;

import java.util.Objects;
import patchproof.guest.Channel;

public class Pair<F, S> {
    public final F first;
    public final S second;

    public Pair(F first, S second) {
        this.first = first;
        this.second = second;
    }

    public static <A, B> Pair<A, B> create(A first, B second) { return new Pair<A, B>(first, second); }

    @Override
    public boolean equals(Object other) {
        return other instanceof Pair && Objects.equals(((Pair<?, ?>) other).first, first)
                && Objects.equals(((Pair<?, ?>) other).second, second);
    }

    @Override
    public int hashCode() { return Objects.hashCode(first) ^ Objects.hashCode(second); }

    @Override
    public String toString() {
        return Channel.api < Channel.NOUGAT ? super.toString() : "Pair{" + first + " " + second + "}";
    }
}
