package app;

import java.util.ArrayList;
import patchproof.probe.Mark;

public class Prices extends ArrayList<String> {
    public static String describeAll() {
        Prices prices = new Prices();
        prices.add("a");
        prices.add("b");
        return prices.toString();
    }

    @Override
    public synchronized String toString() {
        int modificationCount = modCount;
        removeRange(1, 2);
        return super.toString() + " " + Mark.VALUE + " " + Thread.holdsLock(this) + " " + modificationCount;
    }
}
