package app;

class Item {
    static int callCount;

    final String label;
    final long amount;
    final String earlyText = getEarlyText();

    Item(StringBuilder label, long amount) {
        this.label = label.toString();
        this.amount = amount;
    }

    static int countCall(int value) {
        callCount++;
        return value;
    }

    String getEarlyText() {
        return "";
    }

    String describe() {
        return label + " " + amount;
    }
}
