package io.leaderelection.consumers.adapter;

/**
 * Why a component cannot be a task as it is.
 *
 * @param why a clause, to follow "because"
 * @param remedy whole sentences
 */
public record Objection(String why, String remedy) {

}
