package app;

import patchproof.probe.Mark;

public class Price implements Cloneable {
    private int tax = 10;

    public static String describeAll() {
        return new Price().describe();
    }

    private String describe() {
        Runnable firstIncrement = () -> tax++;
        Runnable secondIncrement = new Runnable() {
            @Override
            public void run() {
                tax++;
            }
        };
        firstIncrement.run();
        secondIncrement.run();
        Label lambda = () -> "lambda " + (Mark.VALUE + tax % 12);
        Label anonymous = new Label() {
            @Override
            public String getText() {
                return "anonymous " + tax;
            }
        };
        return lambda.getText() + ", " + anonymous.getText() + ", " + lambda.getDefaultText();
    }
}
